#include <map>
#include <stdio.h>
#include <string>
#include <vector>

__constant__ int ones, tens, hundreds, thousands, myriads;
__device__ int number;

__global__ void add() { number = ones + 10 * (tens + 10 * (hundreds + 10 * (thousands + 10 * myriads))); }

struct Digits {
    std::vector<const void *> symbols;

    void upload() const
    {
        for (int digit = 1; digit <= (int)symbols.size(); digit++)
            cudaMemcpyToSymbol(symbols[digit - 1], &digit, sizeof digit);
    }
};

int main()
{
    Digits low;
    low.symbols.push_back("ones");
    low.symbols.push_back("tens");
    low.upload();

    std::map<int, const void *> byValue;
    byValue[3] = "hundreds";
    byValue.insert(std::make_pair(4, "thousands"));
    for (std::map<int, const void *>::iterator it = byValue.begin(); it != byValue.end(); ++it)
        cudaMemcpyToSymbol(it->second, &it->first, sizeof(int));

    std::vector<std::pair<std::string, int> > named(1, std::make_pair("myriads", 5));
    cudaMemcpyToSymbol(named[0].first.c_str(), &named[0].second, sizeof(int));

    int value = 0;
    add<<<1, 1>>>();
    cudaMemcpyFromSymbol(&value, number, sizeof value);
    printf("%d\n", value);
    return 0;
}
