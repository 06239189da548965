# find_package(Skep) gives Skep::mapreduce, for jobs, and Skep::udf, for SQL functions. Both are headers alone.
get_filename_component(skep_prefix "${CMAKE_CURRENT_LIST_DIR}/../../.." ABSOLUTE)
if(NOT TARGET Skep::mapreduce)
  add_library(Skep::udf INTERFACE IMPORTED)
  add_library(Skep::mapreduce INTERFACE IMPORTED)
  set_target_properties(Skep::udf Skep::mapreduce PROPERTIES INTERFACE_INCLUDE_DIRECTORIES "${skep_prefix}/include")
  set_target_properties(Skep::mapreduce PROPERTIES INTERFACE_COMPILE_FEATURES cxx_std_17)
endif()
unset(skep_prefix)
