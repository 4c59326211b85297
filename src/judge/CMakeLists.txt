ulpscope_module(judge WITHOUT host/block_simd.cpp
  USES spec runtime)

# The loop that compares results is worth vectorising.
set_source_files_properties(device/comparison.cpp PROPERTIES COMPILE_OPTIONS -O3)

function(ulpscope_simd_judge name highway_target)
  add_library(ulpscope_judge_${name} OBJECT host/block_simd.cpp)
  target_link_libraries(ulpscope_judge_${name} PRIVATE ulpscope_spec ulpscope_runtime)
  target_include_directories(ulpscope_judge_${name} PRIVATE ${PROJECT_BINARY_DIR}/include/judge)
  target_include_directories(ulpscope_judge_${name} SYSTEM PRIVATE ${ULPSCOPE_HIGHWAY_INCLUDE})
  target_compile_definitions(ulpscope_judge_${name} PRIVATE
    HWY_COMPILE_ONLY_STATIC HWY_IS_DEBUG_BUILD=0 HWY_DISABLE_PCLMUL_AES "HWY_BASELINE_TARGETS=(${highway_target})"
    ULPSCOPE_BLOCK_LOOPS=${name}_loops)
  # Without inlining, these loops are far too slow. Highway's assertions would need its library.
  target_compile_options(ulpscope_judge_${name} PRIVATE -O2)
  target_sources(ulpscope_judge PRIVATE $<TARGET_OBJECTS:ulpscope_judge_${name}>)
endfunction()

if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  ulpscope_simd_judge(avx2 HWY_AVX2)
  ulpscope_simd_judge(avx512 HWY_AVX3)
elseif(CMAKE_SYSTEM_PROCESSOR MATCHES "aarch64")
  ulpscope_simd_judge(neon HWY_NEON)
endif()
