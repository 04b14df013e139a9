#pragma once

#define VK_NO_PROTOTYPES
#include <vulkan/vulkan_core.h>

#ifdef TEPUI_X11
// In place of X11's headers, whose macros collide with our names.
struct xcb_connection_t;
using xcb_window_t = uint32_t;
using xcb_visualid_t = uint32_t;
using Display = struct _XDisplay;
using Window = unsigned long;
using VisualID = unsigned long;
#include <vulkan/vulkan_xcb.h>
#include <vulkan/vulkan_xlib.h>
#endif

#ifdef TEPUI_WAYLAND
#include <vulkan/vulkan_wayland.h>
#endif

#include <algorithm>
#include <span>
#include <type_traits>

namespace tepui::vk {

// The entry points, named as the registry names them less "vk". An alias shares its original's function. They
// may throw Failure or std::bad_alloc: entry_points.cpp stands between them and the application.
#define FUNCTION(name, pointer) std::remove_pointer_t<pointer> name;
#include "vk_functions.inc"
#undef FUNCTION

template <typename Struct>
struct StructureType;
#define STRUCTURE(name, type)                                                                                \
    template <>                                                                                              \
    struct StructureType<name> {                                                                             \
        static constexpr VkStructureType value = type;                                                       \
    };
#include "vk_structures.inc"
#undef STRUCTURE

// The struct of this type in a pNext chain, or null.
template <typename Struct>
Struct* find_in_chain(void* next) {
    auto* link = static_cast<VkBaseOutStructure*>(next);
    while (link && link->sType != StructureType<Struct>::value)
        link = link->pNext;
    return reinterpret_cast<Struct*>(link);
}

template <typename Struct>
const Struct* find_in_chain(const void* next) {
    return find_in_chain<Struct>(const_cast<void*>(next));
}

// Fills in the chain's struct of this type, if it has one.
template <typename Struct>
void answer(void* chain, Struct values) {
    if (Struct* asked = find_in_chain<Struct>(chain)) {
        values.sType = asked->sType;
        values.pNext = asked->pNext;
        *asked = values;
    }
}

// Answers a query that gives either the count or as many items as fit. `assign(to, item)` fills one in.
template <typename Items, typename Out, typename Assign>
VkResult enumerate(const Items& items, uint32_t* count, Out* out, const Assign& assign) {
    const uint32_t available = std::size(items);
    *count = out ? std::min(*count, available) : available;
    for (uint32_t index = 0; out && index < *count; ++index)
        assign(out[index], items[index]);
    return *count < available ? VK_INCOMPLETE : VK_SUCCESS;
}

template <typename Items, typename Out>
VkResult enumerate(const Items& items, uint32_t* count, Out* out) {
    return enumerate(items, count, out, [](Out& to, const Out& item) { to = item; });
}

} // namespace tepui::vk
