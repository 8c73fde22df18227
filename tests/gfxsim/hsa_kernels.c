// Kernels for the tests of the HSA stand-in, which drive HIP without the rest of kermes.
#define KERNEL __attribute__((amdgpu_kernel, visibility("protected"))) void
#define GLOBAL __attribute__((address_space(1)))
#define EXPORTED __attribute__((visibility("protected")))

EXPORTED int table[4] = {10, 20, 30, 40};
EXPORTED int* pointer_into_table = &table[2];  // needs a relocation
EXPORTED int zeroed[1000];

KERNEL add_index(GLOBAL int* values) {
  unsigned index = __builtin_amdgcn_workgroup_id_x() * 64 + __builtin_amdgcn_workitem_id_x();
  values[index] += index;
}

KERNEL store(GLOBAL int* place) { *place = *pointer_into_table; }

KERNEL wait_for(GLOBAL int* flag) {
  while (!__atomic_load_n(flag, __ATOMIC_ACQUIRE)) __builtin_amdgcn_s_sleep(1);
}
