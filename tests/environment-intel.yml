# Intel's SYCL compiler and CPU OpenCL runtime, for scripts/setup --intel. They are under Intel's proprietary licence.
name: ulpscope-intel
channels: [conda-forge, nodefaults]
dependencies:
  # Later versions need a newer libstdc++ than Debian 12 has, and then silently list no device.
  - dpcpp_impl_linux-64=2025.1.0
  - intel-opencl-rt=2025.1.0
  - tbb=2022.1.0
