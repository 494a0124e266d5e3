#ifndef TY_CLI_CRASH_H
#define TY_CLI_CRASH_H

/* Makes a crash print its probable cause. A CPU device runs kernels in this process, so they can crash it. */
void cli_enable_crash_reports(void);

#endif
