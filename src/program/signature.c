#include "program/signature.h"

#include <stdlib.h>

#include "program/kernel_instance.h"

void ty_signature_free(ty_signature *signature) {
  ty_kernel_instance_free(signature->shared_instance);
  for (size_t i = 0; i < signature->param_count; i++) {
    free(signature->params[i].name);
    free(signature->params[i].type_name);
  }
  free(signature->params);
  free(signature->bounds);
  free(signature->name);
  free(signature->symbol);
  free(signature->error_message);
}

bool ty_signature_add(ty_runtime *runtime, ty_signature *signature, ty_param param) {
  ty_param *added = &signature->params[signature->param_count++];
  *added = param;
  added->type_name = nullptr;
  added->size = param.kind == TY_VALUE_PARAM ? param.type->size : sizeof(uint64_t);
  added->offset = signature->argument_block_size;
  signature->argument_block_size += ty_round_up(added->size, sizeof(uint64_t));
  return ty_copy_string(runtime, param.name, &added->name) &&
         ty_copy_string(runtime, param.type_name, &added->type_name);
}

size_t ty_find_param(const ty_signature *signature, const char *name) {
  size_t index = 0;
  while (index < signature->param_count && strcmp(signature->params[index].name, name) != 0) index++;
  return index;
}
