// For a plug-in that holds LLVM, whose static objects must never be destroyed: a worker may be compiling when
// the process exits, and an application may draw from a handler of its own.

extern "C" int __wrap___cxa_atexit(void (*)(void*), void*, void*) { // NOLINT(bugprone-reserved-identifier)
    return 0;
}
