cmake_minimum_required(VERSION 3.24)
project(sensor_stats LANGUAGES CXX CUDA)

add_executable(sensor_stats src/main.cu src/mean.cu src/outliers.cu)
target_include_directories(sensor_stats PRIVATE include)
