ulpscope_module(cts
  USES runs
  PRIVATELY nlohmann_json::nlohmann_json)
target_compile_definitions(ulpscope_cts PRIVATE ULPSCOPE_VERSION="${PROJECT_VERSION}")
