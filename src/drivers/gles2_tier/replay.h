#pragma once

#include "drivers/gles2_tier/device.h"
#include "drivers/gles2_tier/recording.h"

namespace tepui::gles2_tier {

// Gives a recording's passes to the device's renderer, and does its transfers.
void replay(Device& device, const Recording& recording);

} // namespace tepui::gles2_tier
