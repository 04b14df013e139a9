#include "drivers/cpu/device.h"

extern "C" const tepui::cpu::BaselinePlugin tepui_plugin = tepui::cpu::create_device;
