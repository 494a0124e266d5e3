/* An OpenGL context without a window or a display server, for the specs and the benchmarks. */
#ifndef SPEC_INTEROP_EGL_CONTEXT_H
#define SPEC_INTEROP_EGL_CONTEXT_H

#define EGL_NO_X11
#include <EGL/egl.h>
#include <EGL/eglext.h>

static bool make_device_current(EGLDeviceEXT device) {
  static const EGLint attributes[] = {EGL_CONTEXT_MAJOR_VERSION, 3, EGL_CONTEXT_MINOR_VERSION, 3, EGL_NONE};
  EGLDisplay display = eglGetPlatformDisplay(EGL_PLATFORM_DEVICE_EXT, device, nullptr);
  if (!eglInitialize(display, nullptr, nullptr) || !eglBindAPI(EGL_OPENGL_API)) return false;
  EGLContext context = eglCreateContext(display, EGL_NO_CONFIG_KHR, EGL_NO_CONTEXT, attributes);
  return context && eglMakeCurrent(display, EGL_NO_SURFACE, EGL_NO_SURFACE, context);
}

/* Makes a context current on the first device that supports one. EGL lists the software device last. */
static bool create_egl_context(void) {
  enum { MAX_DEVICE_COUNT = 32 };
  EGLDeviceEXT devices[MAX_DEVICE_COUNT];
  EGLint count = 0;
  auto query_devices = (PFNEGLQUERYDEVICESEXTPROC)eglGetProcAddress("eglQueryDevicesEXT");
  if (query_devices) query_devices(MAX_DEVICE_COUNT, devices, &count);
  for (EGLint i = 0; i < count; i++)
    if (make_device_current(devices[i])) return true;
  return false;
}

#endif
