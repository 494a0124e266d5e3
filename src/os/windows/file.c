#define _CRT_RAND_S
#include "os/file.h"

#include <errno.h>
#include <fcntl.h>
#include <io.h>
#include <stdlib.h>
#include <string.h>

#include "os/windows/win32.h"

/* Returns null on failure. Other processes may read, write and delete the file meanwhile, as on POSIX. */
static HANDLE open_handle(const char *path, DWORD access, DWORD disposition, DWORD flags) {
  wchar_t wide_path[TY_MAX_PATH];
  if (!ty_convert_path(path, wide_path)) return nullptr;
  HANDLE handle = CreateFileW(wide_path, access, FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE,
                              nullptr, disposition, flags, nullptr);
  return handle != INVALID_HANDLE_VALUE || ty_fail_with_last_error() ? handle : nullptr;
}

static HANDLE open_for_query(const char *path) {
  return open_handle(path, 0, OPEN_EXISTING, FILE_FLAG_BACKUP_SEMANTICS);
}

/* Takes ownership of `handle`, which may be null. */
static FILE *open_stream(HANDLE handle, const char *mode) {
  if (!handle) return nullptr;
  int descriptor = _open_osfhandle((intptr_t)handle, _O_BINARY | _O_NOINHERIT);
  FILE *stream = descriptor < 0 ? nullptr : _fdopen(descriptor, mode);
  if (descriptor < 0) CloseHandle(handle);
  if (descriptor >= 0 && !stream) _close(descriptor);
  return stream;
}

bool ty_get_file_status(const char *path, ty_file_status *status) {
  HANDLE handle = open_for_query(path);
  if (!handle) return false;
  *status = (ty_file_status){.kind = TY_SPECIAL_FILE};
  BY_HANDLE_FILE_INFORMATION native;
  if (GetFileType(handle) == FILE_TYPE_DISK && GetFileInformationByHandle(handle, &native))
    *status = (ty_file_status){
        .kind = native.dwFileAttributes & FILE_ATTRIBUTE_DIRECTORY ? TY_DIRECTORY : TY_REGULAR_FILE,
        .size = (uint64_t)native.nFileSizeHigh << 32 | native.nFileSizeLow,
        .volume_id = native.dwVolumeSerialNumber,
        .file_id = (uint64_t)native.nFileIndexHigh << 32 | native.nFileIndexLow,
    };
  CloseHandle(handle);
  return true;
}

bool ty_is_descriptor_path(const char *) { return false; }

/* A dangling link stays unresolved. The separators of `target` are forward slashes. */
bool ty_resolve_links(const char *path, char target[TY_MAX_PATH]) {
  wchar_t wide_path[TY_MAX_PATH];
  if (!ty_convert_path(path, wide_path)) return false;
  DWORD attributes = GetFileAttributesW(wide_path);
  bool is_link = attributes != INVALID_FILE_ATTRIBUTES && attributes & FILE_ATTRIBUTE_REPARSE_POINT;
  HANDLE handle = is_link ? open_for_query(path) : nullptr;
  if (handle) {
    GetFinalPathNameByHandleW(handle, wide_path, TY_MAX_PATH, 0);
    CloseHandle(handle);
  }
  if (!ty_convert_to_utf8(wide_path, target)) return false;
  for (char *separator = target; (separator = strchr(separator, '\\'));) *separator = '/';
  return true;
}

void ty_remove_file(const char *path) {
  wchar_t wide_path[TY_MAX_PATH];
  if (ty_convert_path(path, wide_path)) DeleteFileW(wide_path);
}

void ty_update_modification_time(const char *path) {
  HANDLE handle = open_handle(path, FILE_WRITE_ATTRIBUTES, OPEN_EXISTING, 0);
  if (!handle) return;
  FILETIME now;
  GetSystemTimePreciseAsFileTime(&now);
  SetFileTime(handle, nullptr, nullptr, &now);
  CloseHandle(handle);
}

bool ty_input_file_open(ty_input_file *input, const char *path) {
  *input = (ty_input_file){.stream = open_stream(open_handle(path, GENERIC_READ, OPEN_EXISTING, 0), "rb")};
  return input->stream;
}

/* A file that is marked for deletion disappears when it is closed, also if the process is killed. */
static bool mark_for_deletion(FILE *stream, bool is_marked) {
  FILE_DISPOSITION_INFO disposition = {is_marked};
  return SetFileInformationByHandle((HANDLE)_get_osfhandle(_fileno(stream)), FileDispositionInfo,
                                    &disposition, sizeof disposition) ||
         ty_fail_with_last_error();
}

bool ty_output_file_open(ty_output_file *output, const char *path) {
  *output = (ty_output_file){};
  if (!ty_resolve_links(path, output->target_path)) return false;
  ty_file_status status;
  if (ty_get_file_status(path, &status)) {
    if (status.kind == TY_DIRECTORY) return ty_fail_with_errno(EISDIR);
    output->stream = open_stream(open_handle(path, GENERIC_WRITE, OPEN_EXISTING, 0), "wb");
    if (!output->stream || status.kind == TY_SPECIAL_FILE) return output->stream;
    fclose(output->stream);
  }
  unsigned random_halves[2];
  if (rand_s(&random_halves[0]) != 0 || rand_s(&random_halves[1]) != 0) return false;
  ty_output_file_name_temporary(output, (uint64_t)random_halves[0] << 32 | random_halves[1]);
  output->stream =
      open_stream(open_handle(output->temporary_path, GENERIC_WRITE | DELETE, CREATE_NEW, 0), "wb");
  if (output->stream) mark_for_deletion(output->stream, true);
  return output->stream;
}

/* ReplaceFileW keeps the access rights of the target, and fails if there is no target. */
static bool replace_target(const ty_output_file *output) {
  wchar_t source[TY_MAX_PATH], target[TY_MAX_PATH];
  return ty_convert_path(output->temporary_path, source) && ty_convert_path(output->target_path, target) &&
         (ReplaceFileW(target, source, nullptr, 0, nullptr, nullptr) ||
          MoveFileExW(source, target, MOVEFILE_REPLACE_EXISTING) || ty_fail_with_last_error());
}

bool ty_output_file_commit(ty_output_file *output) {
  bool has_temporary = *output->temporary_path;
  ty_output_file_record(output, fflush(output->stream) == 0 && !ferror(output->stream));
  if (!output->error && has_temporary) mark_for_deletion(output->stream, false);
  ty_output_file_record(output, fclose(output->stream) == 0);
  if (!output->error && has_temporary) ty_output_file_record(output, replace_target(output));
  if (output->error && has_temporary) ty_remove_file(output->temporary_path);
  return !output->error || ty_fail_with_errno(output->error);
}

void ty_output_file_discard(ty_output_file *output) {
  fclose(output->stream);
  if (*output->temporary_path) ty_remove_file(output->temporary_path);
}
