ulpscope_module(core)
target_link_libraries(ulpscope_core PUBLIC fmt::fmt)
target_include_directories(ulpscope_core SYSTEM PRIVATE ${ULPSCOPE_XXHASH_INCLUDE})
