#include "device/device.h"

#include "device/plugins.h"
#include "drivers/cpu/driver.h"
#include "util/log.h"
#include "util/options.h"
#include "util/settings.h"

#include <algorithm>

namespace tepui::device {

namespace {

struct Driver {
    Adapter adapter;
    bool (*is_supported)(std::string& reason);
};

// The most preferred first.
constexpr Driver kDrivers[] = {
    {{"cpu", cpu::open_device}, cpu::is_supported},
};

std::string driver_names() {
    std::string names;
    for (const Driver& driver : kDrivers)
        names.append(names.empty() ? "" : ", ").append(driver.adapter.driver);
    for (const std::string& plugin : list_plugins())
        names.append(", ").append(plugin);
    return names;
}

Ref<hal::Device> open_requested_plugin() {
    std::string reason;
    return open_plugin(requested_device(), reason);
}

std::vector<Adapter> list_adapters(std::string_view requested) {
    std::vector<Adapter> adapters;
    std::string reasons;
    for (const Driver& driver : kDrivers) {
        if (!requested.empty() && requested != driver.adapter.driver)
            continue;
        if (std::string reason; driver.is_supported(reason))
            adapters.push_back(driver.adapter);
        else
            reasons += strprintf("\n  %s: %s", driver.adapter.driver.data(), reason.c_str());
    }
    // No hardware driver has run on silicon, so none is used unless the user names it.
    if (adapters.empty() && std::ranges::count(list_plugins(), requested)) {
        if (std::string reason; open_plugin(requested, reason))
            adapters.push_back({requested, open_requested_plugin});
        else
            reasons += strprintf("\n  %s: %s", requested.data(), reason.c_str());
    }
    if (adapters.empty() && reasons.empty())
        log_message("TEPUI_DEVICE=%s names no driver; there is: %s", requested.data(),
                    driver_names().c_str());
    else if (adapters.empty())
        log_message("there is no usable device:%s", reasons.c_str());
    return adapters;
}

} // namespace

std::vector<Adapter> list_adapters() {
    return list_adapters(requested_device());
}

Ref<hal::Device> open_default() {
    const std::vector<Adapter> adapters =
        list_adapters(setting(Flag::AlwaysSoftware) ? "cpu" : requested_device());
    return adapters.empty() ? nullptr : adapters.front().open();
}

} // namespace tepui::device
