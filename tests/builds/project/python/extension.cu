// Built twice, as the modules `first` and `second`.
#include <Python.h>

#define JOIN(a, b) a##b
#define INIT(name) JOIN(PyInit_, name)

static __global__ void add(int* value) { *value += STEP; }

static PyObject* allocate(PyObject*, PyObject* size) {
  void* memory = nullptr;
  if (!cudaMalloc(&memory, PyLong_AsSize_t(size))) cudaMemset(memory, 0, sizeof(int));
  return PyLong_FromVoidPtr(memory);
}

static PyObject* step(PyObject*, PyObject* address) {
  int result, *value = static_cast<int*>(PyLong_AsVoidPtr(address));
  add<<<1, 1>>>(value);
  cudaMemcpy(&result, value, sizeof result, cudaMemcpyDeviceToHost);
  return PyLong_FromLong(result);
}

static PyObject* error(PyObject*, PyObject*) { return PyLong_FromLong(cudaGetLastError()); }

static PyMethodDef methods[] = {
    {"allocate", allocate, METH_O}, {"step", step, METH_O}, {"error", error, METH_NOARGS}, {}};
static PyModuleDef definition = {PyModuleDef_HEAD_INIT, "extension", nullptr, -1, methods};

PyMODINIT_FUNC INIT(NAME)() { return PyModule_Create(&definition); }
