#include "gl/command/resource.h"

#include "gl/context/error.h"

namespace tepui::gl {

Ref<ImageStorage> ImageStorage::allocate(hal::Device& device, hal::ImageDesc desc) {
    using enum hal::FormatFeature;
    const hal::FormatFeatures features = device.format_features(desc.format);
    desc.usage = {hal::ImageUsage::Sampled, hal::ImageUsage::Transfer};
    desc.usage.set(hal::ImageUsage::Attachment, features.has_any({ColorAttachment, DepthStencilAttachment}));
    desc.usage.set(hal::ImageUsage::Storage, features.has(Storage));
    Ref<hal::Image> image = device.allocate_image(desc);
    if (!image) {
        fail(GL_OUT_OF_MEMORY, "no memory for an image of %u x %u x %u", desc.extent.width,
             desc.extent.height, desc.extent.depth * desc.layers);
    }
    return make_ref<ImageStorage>(std::move(image));
}

ImageStorage::ImageStorage(Ref<hal::Image> storage_image) : image(std::move(storage_image)) {}

hal::View* ImageStorage::view(hal::Device& device, const hal::ViewDesc& desc) {
    for (const Ref<hal::View>& view : views_) {
        if (view->desc() == desc)
            return view.get();
    }
    return views_.emplace_back(device.create_view(image.get(), desc)).get();
}

} // namespace tepui::gl
