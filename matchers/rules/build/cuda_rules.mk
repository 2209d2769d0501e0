# Builds a CUDA program from the variables that Makefiles for the old SDK set.
#
#   EXECUTABLE or STATIC_LIB     what to make
#   CUFILES, CCFILES, CFILES     its CUDA, C++ and C sources, in SRCDIR
#   CU_DEPS, C_DEPS              files that they include
#   INCLUDES, LIB, LINKFLAGS     more folders and libraries
#   LINK, LINKLINE               the linker and its command, to change after the include
#   USEGLLIB, USEGLUT, USECUBLAS, USECUFFT, USECURAND, USECUSPARSE, USEDRVAPI     1 links it
#
# make [dbg=1] [fastmath=1] [maxregisters=N] [CUDA_ARCH=sm_NN] [CUDA_INSTALL_PATH=DIR]

CUDA_INSTALL_PATH ?= $(firstword $(CUDA_PATH) $(wildcard /usr/local/cuda) /usr)
CUDA_ARCH ?= sm_75
NVCC ?= $(CUDA_INSTALL_PATH)/bin/nvcc

ifeq ($(dbg),1)
  CONFIGURATION := debug
  COMMONFLAGS += -g -D_DEBUG
else
  CONFIGURATION := release
  COMMONFLAGS += -O2
endif
BINDIR ?= $(if $(ROOTBINDIR),$(ROOTBINDIR)/linux/$(CONFIGURATION),.)
OBJDIR := obj/$(CONFIGURATION)

COMMONFLAGS += -DUNIX $(INCLUDES) -I. -I$(CUDA_INSTALL_PATH)/include
HOSTFLAGS := -fno-strict-aliasing $(COMMONFLAGS)
NVCCFLAGS += -arch=$(CUDA_ARCH) $(GENCODE_ARCH) -Xcompiler -fno-strict-aliasing $(CUDACCFLAGS)
NVCCFLAGS += $(if $(fastmath),-use_fast_math) $(if $(maxregisters),-maxrregcount $(maxregisters))

uses = $(if $(filter 1,$(USE$(1))),$(2))
LIB += $(call uses,GLLIB,-lGLEW -lGLU -lGL -lX11) $(call uses,GLUT,-lglut) $(call uses,CUDPP,-lcudpp)
LIB += $(call uses,CUBLAS,-lcublas) $(call uses,CUFFT,-lcufft) $(call uses,CURAND,-lcurand)
LIB += $(call uses,CUSPARSE,-lcusparse) $(call uses,DRVAPI,-lcuda)
LIB += -L$(CUDA_INSTALL_PATH)/lib64 -Wl,-rpath,$(CUDA_INSTALL_PATH)/lib64 -lcudart

# Lists such as CUFILES_sm_13 are built for CUDA_ARCH too.
CUFILES += $(foreach list,$(filter CUFILES_sm_%,$(.VARIABLES)),$($(list)))
SOURCES := $(addprefix $(SRCDIR),$(CUFILES) $(CCFILES) $(CFILES))
OBJS += $(patsubst %,$(OBJDIR)/%.o,$(notdir $(SOURCES)))
MODULES := $(addprefix data/,$(CUBINFILES:.cu=.cubin) $(PTXFILES:.cu=.ptx))
TARGET := $(BINDIR)/$(strip $(EXECUTABLE) $(STATIC_LIB))
VPATH += $(sort $(dir $(SOURCES)) $(SRCDIR))

# A Makefile may add to these two after it has included this file.
LINK = $(CXX)
ifdef STATIC_LIB
  LINKLINE = $(AR) rcs $(TARGET) $(OBJS)
else
  LINKLINE = $(LINK) -o $(TARGET) $(OBJS) $(LINKFLAGS) $(LIB)
endif

ifeq ($(SOURCES),)
  $(error Set CUFILES, CCFILES or CFILES before including this file)
else

$(TARGET): $(OBJS) $(MODULES)
	@mkdir -p $(@D)
	$(LINKLINE)

$(OBJDIR)/%.cu.o: %.cu $(CU_DEPS) | $(OBJDIR)
	$(NVCC) $(NVCCFLAGS) $(COMMONFLAGS) -c $< -o $@

$(OBJDIR)/%.cpp.o: %.cpp $(C_DEPS) | $(OBJDIR)
	$(CXX) $(CXXFLAGS) $(HOSTFLAGS) -c $< -o $@

$(OBJDIR)/%.cc.o: %.cc $(C_DEPS) | $(OBJDIR)
	$(CXX) $(CXXFLAGS) $(HOSTFLAGS) -c $< -o $@

# A .c file among CCFILES is C++.
$(OBJDIR)/%.c.o: %.c $(C_DEPS) | $(OBJDIR)
	$(if $(filter $*.c,$(notdir $(CCFILES))),$(CXX) $(CXXFLAGS),$(CC) $(CFLAGS)) $(HOSTFLAGS) -c $< -o $@

data/%.cubin: %.cu $(CU_DEPS) | data
	$(NVCC) $(NVCCFLAGS) $(COMMONFLAGS) -cubin $< -o $@

data/%.ptx: %.cu $(CU_DEPS) | data
	$(NVCC) $(NVCCFLAGS) $(COMMONFLAGS) -ptx $< -o $@

$(OBJDIR) data:
	mkdir -p $@

endif

clean clobber:
	$(RM) $(OBJS) $(MODULES) $(TARGET)

.PHONY: clean clobber
