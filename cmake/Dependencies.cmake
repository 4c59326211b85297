find_package(Threads REQUIRED)
find_package(fmt 9.1 REQUIRED)
find_package(CLI11 2.1 REQUIRED)
find_package(nlohmann_json 3.11 REQUIRED)
find_package(tomlplusplus 3.3 REQUIRED)

# Only headers: Highway and xxHash are inline, and the OpenCL loader is opened at run time.
find_path(ULPSCOPE_HIGHWAY_INCLUDE hwy/highway.h REQUIRED)
find_path(ULPSCOPE_OPENCL_INCLUDE CL/cl.h REQUIRED)
find_path(ULPSCOPE_XXHASH_INCLUDE xxhash.h REQUIRED)

# Vulkan's loader is opened at run time too, but its compilers are linked. glslang's package needs the others
# to be found first.
find_path(ULPSCOPE_VULKAN_INCLUDE vulkan/vulkan_core.h REQUIRED)
find_path(ULPSCOPE_SPIRV_INCLUDE spirv/unified1/spirv.h REQUIRED)
find_package(SPIRV-Tools-opt CONFIG REQUIRED)
find_package(SPIRV-Tools-link CONFIG REQUIRED)
find_package(glslang CONFIG REQUIRED)
add_library(ulpscope_shader_tools INTERFACE)
target_include_directories(ulpscope_shader_tools SYSTEM INTERFACE
  "$<BUILD_INTERFACE:${ULPSCOPE_VULKAN_INCLUDE};${ULPSCOPE_SPIRV_INCLUDE}>")
target_link_libraries(ulpscope_shader_tools INTERFACE
  glslang::SPIRV glslang::glslang glslang::glslang-default-resource-limits SPIRV-Tools-link)

find_path(ULPSCOPE_MPFR_INCLUDE mpfr.h REQUIRED)
find_path(ULPSCOPE_ARB_INCLUDE NAMES flint/arb_poly.h arb_poly.h REQUIRED)
find_library(ULPSCOPE_GMP gmp REQUIRED)
find_library(ULPSCOPE_MPFR mpfr REQUIRED)
find_library(ULPSCOPE_FLINT flint REQUIRED)

add_library(ulpscope_exact_arithmetic INTERFACE)
target_include_directories(ulpscope_exact_arithmetic SYSTEM INTERFACE
  "$<BUILD_INTERFACE:${ULPSCOPE_MPFR_INCLUDE};${ULPSCOPE_ARB_INCLUDE}>")
# Arb is part of FLINT from version 3.
if(NOT EXISTS ${ULPSCOPE_ARB_INCLUDE}/flint/arb_poly.h)
  find_library(ULPSCOPE_ARB NAMES flint-arb arb REQUIRED)
  target_link_libraries(ulpscope_exact_arithmetic INTERFACE ${ULPSCOPE_ARB})
endif()
target_link_libraries(ulpscope_exact_arithmetic INTERFACE ${ULPSCOPE_FLINT} ${ULPSCOPE_MPFR} ${ULPSCOPE_GMP})
