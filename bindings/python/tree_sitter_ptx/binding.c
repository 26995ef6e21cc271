#include <Python.h>
#include <tree_sitter/tree-sitter-ptx.h>

static PyObject *language(PyObject *Py_UNUSED(module), PyObject *Py_UNUSED(arguments)) {
  return PyCapsule_New((void *)tree_sitter_ptx(), "tree_sitter.Language", NULL);
}

static PyMethodDef functions[] = {
    {"language", language, METH_NOARGS, "The PTX grammar, for tree_sitter.Language."},
    {0},
};

static PyModuleDef_Slot slots[] = {
#ifdef Py_GIL_DISABLED
    {Py_mod_gil, Py_MOD_GIL_NOT_USED},
#endif
    {0},
};

static PyModuleDef definition = {
    .m_base = PyModuleDef_HEAD_INIT,
    .m_name = "_binding",
    .m_methods = functions,
    .m_slots = slots,
};

PyMODINIT_FUNC PyInit__binding(void) { return PyModuleDef_Init(&definition); }
