/* The OpenCL functions that Tycho uses. Every call of the driver goes through the table ty_cl. */
#ifndef TY_OPENCL_FUNCTIONS_H
#define TY_OPENCL_FUNCTIONS_H

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <CL/cl_ext.h>
#include <CL/cl_gl.h>

#include "base/error.h"

#define TY_OPENCL_FUNCTIONS(X)                                                                               \
  X(clBuildProgram)                                                                                          \
  X(clCreateBuffer)                                                                                          \
  X(clCreateCommandQueue)                                                                                    \
  X(clCreateContext)                                                                                         \
  X(clCreateImage)                                                                                           \
  X(clCreateKernel)                                                                                          \
  X(clCreateProgramWithBinary)                                                                               \
  X(clCreateProgramWithSource)                                                                               \
  X(clCreateSampler)                                                                                         \
  X(clCreateSubBuffer)                                                                                       \
  X(clEnqueueBarrierWithWaitList)                                                                            \
  X(clEnqueueCopyBuffer)                                                                                     \
  X(clEnqueueCopyBufferRect)                                                                                 \
  X(clEnqueueCopyBufferToImage)                                                                              \
  X(clEnqueueCopyImage)                                                                                      \
  X(clEnqueueCopyImageToBuffer)                                                                              \
  X(clEnqueueFillBuffer)                                                                                     \
  X(clEnqueueFillImage)                                                                                      \
  X(clEnqueueMapBuffer)                                                                                      \
  X(clEnqueueMarkerWithWaitList)                                                                             \
  X(clEnqueueNDRangeKernel)                                                                                  \
  X(clEnqueueReadBuffer)                                                                                     \
  X(clEnqueueReadBufferRect)                                                                                 \
  X(clEnqueueReadImage)                                                                                      \
  X(clEnqueueUnmapMemObject)                                                                                 \
  X(clEnqueueWriteBuffer)                                                                                    \
  X(clEnqueueWriteBufferRect)                                                                                \
  X(clEnqueueWriteImage)                                                                                     \
  X(clFinish)                                                                                                \
  X(clFlush)                                                                                                 \
  X(clGetCommandQueueInfo)                                                                                   \
  X(clGetContextInfo)                                                                                        \
  X(clGetDeviceIDs)                                                                                          \
  X(clGetDeviceInfo)                                                                                         \
  X(clGetEventInfo)                                                                                          \
  X(clGetEventProfilingInfo)                                                                                 \
  X(clGetImageInfo)                                                                                          \
  X(clGetKernelArgInfo)                                                                                      \
  X(clGetKernelInfo)                                                                                         \
  X(clGetKernelWorkGroupInfo)                                                                                \
  X(clGetMemObjectInfo)                                                                                      \
  X(clGetPlatformIDs)                                                                                        \
  X(clGetPlatformInfo)                                                                                       \
  X(clGetProgramBuildInfo)                                                                                   \
  X(clGetProgramInfo)                                                                                        \
  X(clGetSamplerInfo)                                                                                        \
  X(clGetSupportedImageFormats)                                                                              \
  X(clReleaseCommandQueue)                                                                                   \
  X(clReleaseContext)                                                                                        \
  X(clReleaseEvent)                                                                                          \
  X(clReleaseKernel)                                                                                         \
  X(clReleaseMemObject)                                                                                      \
  X(clReleaseProgram)                                                                                        \
  X(clReleaseSampler)                                                                                        \
  X(clRetainCommandQueue)                                                                                    \
  X(clRetainContext)                                                                                         \
  X(clRetainMemObject)                                                                                       \
  X(clSetEventCallback)                                                                                      \
  X(clSetKernelArg)                                                                                          \
  X(clSetMemObjectDestructorCallback)                                                                        \
  X(clUnloadPlatformCompiler)                                                                                \
  X(clWaitForEvents)

/* Each of these is null in ty_cl if the loader lacks it. */
#define TY_OPTIONAL_OPENCL_FUNCTIONS(X)                                                                      \
  X(clCreateFromGLBuffer)                                                                                    \
  X(clCreateFromGLTexture)                                                                                   \
  X(clEnqueueAcquireGLObjects)                                                                               \
  X(clEnqueueReleaseGLObjects)

typedef struct {
#define TY_DECLARE_FUNCTION(name) typeof(name) *name;
  TY_OPENCL_FUNCTIONS(TY_DECLARE_FUNCTION)
  TY_OPTIONAL_OPENCL_FUNCTIONS(TY_DECLARE_FUNCTION)
#undef TY_DECLARE_FUNCTION
} ty_opencl_functions;

/* Valid once ty_load_opencl has succeeded, which precedes every platform, device and context. */
extern ty_opencl_functions ty_cl;

/* Fills ty_cl from the loader at `path`, or from the system's loader if `path` is null. Any thread may call
 * it. The first success applies to the whole process; after a failure, the next call tries again. */
[[nodiscard]] bool ty_load_opencl(const char *path, ty_error *error);

#endif
