// A warp's way to textures and surfaces.
#include <fmt/core.h>

#include <algorithm>

#include "sim/exec/core.h"
#include "sim/exec/sampler.h"

namespace warpsim::exec {

using isa::LaneMask;
using isa::Violation;

namespace {

const Texture& texture_of(const Environment& environment, uint32_t handle, unsigned lane) {
  if (const Texture* const texture = environment.textures.find(handle)) return *texture;
  throw Violation{Violation::Kind::illegal_instruction, lane,
                  fmt::format("{} is not the handle of a texture or surface object", handle)};
}

}  // namespace

// Textures are not coherent with stores in the same kernel, so they do not look at the log.
void Warp::sample(const isa::TextureFetch& fetch, LaneMask lanes, std::array<isa::Row, 4>& components) {
  const Environment& environment = core_->environment();
  isa::for_each_value(*fetch.handle, lanes, [&](uint32_t handle, LaneMask same) {
    const unsigned lane = isa::first_lane(same);
    const Texture& texture = texture_of(environment, handle, lane);
    const Allocation* const storage = environment.memory.find(texture.image.address);
    if (storage == nullptr ||
        texture.image.address - storage->address + texture.image.storage_bytes() > storage->size) {
      throw Violation{storage == nullptr ? Violation::Kind::use_after_free : Violation::Kind::out_of_bounds, lane,
                      fmt::format("the texture's {} bytes at {:#x} are not all allocated",
                                  texture.image.storage_bytes(), texture.image.address)};
    }
    exec::sample(texture, *storage, fetch, same, components, core_->timed() ? &core_->record() : nullptr);
  });
}

uint32_t Warp::query(uint32_t handle, isa::TextureQuery what, unsigned lane) const {
  const auto& [image, sampler] = texture_of(core_->environment(), handle, lane);
  switch (what) {
    case isa::TextureQuery::width:
      return image.size.x;
    case isa::TextureQuery::height:
      return image.size.y;
    case isa::TextureQuery::depth:
    case isa::TextureQuery::layers:
      return image.size.z / (image.cube ? Image::cube_faces : 1);
    case isa::TextureQuery::levels:
      return image.levels;
    case isa::TextureQuery::normalized_coordinates:
      return sampler.normalized_coordinates ? 1 : 0;
    case isa::TextureQuery::linear_filter:
      return sampler.linear_filter ? 1 : 0;
  }
  throw Violation{Violation::Kind::illegal_instruction, lane, "there is no such texture query"};
}

LaneMask Warp::address(const isa::SurfaceAccess& access, LaneMask lanes, std::array<isa::Row, 2>& addresses) const {
  using Outside = isa::SurfaceAccess::Outside;
  const bool layered = isa::has_layer(access.geometry);
  LaneMask inside = 0;
  isa::for_each_bit(lanes, [&](unsigned lane) {
    const Image& image = texture_of(core_->environment(), access.handle->lane[lane], lane).image;
    std::array<int32_t, 3> wanted{};
    for (unsigned axis = 0; axis < isa::axes_of(access.geometry); ++axis) {
      wanted[axis] = static_cast<int32_t>(access.coordinates[axis + (layered ? 1 : 0)].lane[lane]);
    }
    if (layered) wanted[2] = static_cast<int32_t>(access.coordinates[0].lane[lane]);
    const std::array<uint32_t, 3> size{image.size.x * image.format.bytes() / access.bytes * access.bytes, image.size.y,
                                       image.size.z};
    std::array<int32_t, 3> at{};
    for (unsigned axis = 0; axis < at.size(); ++axis) {
      at[axis] = std::max(std::min(wanted[axis], static_cast<int32_t>(size[axis] - (axis == 0 ? access.bytes : 1))), 0);
    }
    if (at != wanted && access.outside == Outside::trap) {
      throw Violation{
          Violation::Kind::out_of_bounds, lane,
          fmt::format(
              "a surface access at byte {} of row {}, slice {}; the surface has {} bytes, {} rows and {} slices",
              wanted[0], wanted[1], wanted[2], size[0], size[1], size[2])};
    }
    if (at != wanted && access.outside == Outside::zero) return;
    isa::set_wide_value(addresses.data(), lane, image.address + image.offset(at[0], at[1], at[2]));
    inside |= 1U << lane;
  });
  return inside;
}

}  // namespace warpsim::exec
