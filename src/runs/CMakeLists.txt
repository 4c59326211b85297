ulpscope_module(runs WITHOUT mpi_bridge.cpp
  USES check
  PRIVATELY nlohmann_json::nlohmann_json)

# MPI lives in a small program of its own, so ulpscope itself starts without it.
option(ULPSCOPE_MPI "Build ulpscope-mpi, through which ulpscope shares work under mpirun" OFF)
if(ULPSCOPE_MPI)
  set(MPI_CXX_SKIP_MPICXX ON)
  find_package(MPI REQUIRED COMPONENTS CXX)
  add_executable(ulpscope-mpi mpi_bridge.cpp)
  target_link_libraries(ulpscope-mpi PRIVATE ulpscope_os MPI::MPI_CXX)
  install(TARGETS ulpscope-mpi)
endif()
