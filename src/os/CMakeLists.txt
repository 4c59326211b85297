ulpscope_module(os USES core)
target_link_libraries(ulpscope_os PUBLIC Threads::Threads)
