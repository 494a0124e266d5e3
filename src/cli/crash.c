#include "cli/crash.h"

#include "os/executable/crash_handler.h"

/* Prints the probable cause of a crash. Every thread except the main thread runs the driver's code. A
 * kernel's buffer overrun can also corrupt memory that the main thread uses later, so both cases get the same
 * advice. */
static void report_crash(const char *cause, bool is_main_thread) {
  ty_write_crash_message(is_main_thread ? "tycho: crashed (" : "tycho: a kernel or the driver crashed (");
  ty_write_crash_message(cause);
  ty_write_crash_message(
      "). On a CPU device, the usual cause is an out-of-bounds access in a kernel.\n"
      "Run the script with 'tycho --check' to find the line.\n"
      "A damaged entry in pocl's own cache also causes a crash. To rule that out, set POCL_CACHE_DIR to an\n"
      "empty directory; the default is ~/.cache/pocl.\n");
}

void cli_enable_crash_reports(void) { ty_install_crash_handler(report_crash); }
