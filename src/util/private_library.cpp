#include "util/private_library.h"

#include <dlfcn.h>

namespace tepui {

const void* load_private_library(std::string_view name, const char* symbol, std::string& reason) {
    Dl_info core = {};
    dladdr(reinterpret_cast<const void*>(&load_private_library), &core);
    std::string path = core.dli_fname ? core.dli_fname : "";
    path.erase(path.rfind('/') + 1);
    path.append("libtepui_").append(name).append(".so");
    void* library = dlopen(path.c_str(), RTLD_NOW);
    const void* address = library ? dlsym(library, symbol) : nullptr;
    if (!address)
        reason = dlerror();
    return address;
}

} // namespace tepui
