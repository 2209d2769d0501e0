__constant__ int fee;
__constant__ int hourly;
