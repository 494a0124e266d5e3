# The specs on other drivers, and on mocks of other drivers' limits. Both drivers go under .tools, and only
# these targets show them to the OpenCL loader, so the other specs keep their device.
INTEL_PREFIX ?= .tools/intel-opencl
INTEL_LIBRARY = $(INTEL_PREFIX)/lib/intel-ocl-cpu/libintelocl.so
RUSTICL_PREFIX ?= .tools/rusticl
RUSTICL_LIBRARY = $(RUSTICL_PREFIX)/libRusticlOpenCL.so

DRIVER_SPEC = spec/array spec/program spec/command spec/memory spec/runtime spec/opencl
# The kernels of the image specs abort Mesa 22.3's SPIR-V translator.
RUSTICL_SPEC = $(patsubst spec/memory,$(filter-out %/image_spec.lua,$(wildcard spec/memory/*_spec.lua)),$(DRIVER_SPEC))
MOCK_SPEC = spec/array spec/memory
MOCKS := mobile clvk rocm
MOCK_mobile := gpu,kernel_group_size=64,local_memory=16384,parameter_bytes=256
MOCK_clvk := clvk
MOCK_rocm := gpu,rocm

.PHONY: test-intel test-rusticl test-mocks $(MOCKS:%=test-mock-%)

RUN_SPECS = BUILD=$(BUILD) LUA=$(TEST_LUA) CACHE_NAME=$@ scripts/dev/test.sh

# $(call select_driver,LIBRARY) starts a command line whose only OpenCL driver is LIBRARY.
select_driver = mkdir -p $(BUILD)/$@ && echo $(abspath $(1)) >$(BUILD)/$@/driver.icd && \
  unset TYCHO_DEVICE OCL_ICD_FILENAMES && OCL_ICD_VENDORS=$(abspath $(BUILD))/$@

test-intel: all $(SUPPORT_MODULES) $(INTEL_LIBRARY)
	@$(call select_driver,$(INTEL_LIBRARY)) $(RUN_SPECS) $(DRIVER_SPEC)

test-rusticl: all $(SUPPORT_MODULES) $(RUSTICL_LIBRARY)
	@$(call select_driver,$(RUSTICL_LIBRARY)) RUSTICL_ENABLE=llvmpipe LP_CL=1 $(RUN_SPECS) $(RUSTICL_SPEC)

test-mocks: $(MOCKS:%=test-mock-%)

$(MOCKS:%=test-mock-%): test-mock-%: all $(SUPPORT_MODULES)
	@TYCHO_MOCK=$(MOCK_$*) LD_PRELOAD=$(abspath $(BUILD))/spec/shim.so $(RUN_SPECS) $(MOCK_SPEC)

$(INTEL_LIBRARY):
	micromamba create -y -q -p $(abspath $(INTEL_PREFIX)) -c conda-forge intel-opencl-rt

# Installing the package would register Mesa's drivers for every program, so it is only unpacked.
$(RUSTICL_LIBRARY):
	mkdir -p $(RUSTICL_PREFIX)
	cd $(RUSTICL_PREFIX) && apt-get download mesa-opencl-icd && mv mesa-opencl-icd_*.deb mesa.deb
	scripts/dev/setup.sh $$(dpkg-deb -f $(RUSTICL_PREFIX)/mesa.deb Depends | sed 's/ *[(|][^,]*//g; s/,//g')
	dpkg-deb -x $(RUSTICL_PREFIX)/mesa.deb $(RUSTICL_PREFIX)
	cd $(RUSTICL_PREFIX) && ln -sf usr/lib/*/libRusticlOpenCL.so.1 $(@F)
