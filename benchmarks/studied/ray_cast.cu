// Casts a ray for each pixel into a field of spheres, with a shadow ray and up to two reflections.
#include "../workload.h"

constexpr int kSpheres = 24;
__constant__ float4 spheres[kSpheres];  // centre and radius

__device__ float dot(float3 a, float3 b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
__device__ float3 along(float3 from, float3 way, float t) {
  return {from.x + t * way.x, from.y + t * way.y, from.z + t * way.z};
}
__device__ float3 unit(float3 v) { return along({}, v, rsqrtf(dot(v, v))); }
__device__ float3 from_centre(float3 point, float4 sphere) {
  return {point.x - sphere.x, point.y - sphere.y, point.z - sphere.z};
}

// Returns the sphere that the ray meets first, or -1.
__device__ int first_hit(float3 origin, float3 way, float& distance) {
  int hit = -1;
  distance = 1e9f;
#pragma unroll 2
  for (int i = 0; i < kSpheres; ++i) {
    const float3 offset = from_centre(origin, spheres[i]);
    const float b = dot(offset, way), discriminant = b * b - dot(offset, offset) + spheres[i].w * spheres[i].w;
    if (discriminant <= 0) continue;
    const float t = -b - sqrtf(discriminant);
    if (t > 0.01f && t < distance) distance = t, hit = i;
  }
  return hit;
}

__global__ void render(float* image, int side) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
  const float3 light = {0.6f, 0.64f, -0.48f};
  float3 origin = {0, 0, -3}, way = unit({(x + 0.5f) / side - 0.5f, (y + 0.5f) / side - 0.5f, 1});
  float brightness = 0, weight = 1, distance;
  for (int bounce = 0; bounce < 3; ++bounce, weight *= 0.4f) {
    const int hit = first_hit(origin, way, distance);
    if (hit < 0) {
      brightness += weight * (0.5f + 0.3f * way.y);
      break;
    }
    origin = along(origin, way, distance);
    const float3 normal = unit(from_centre(origin, spheres[hit]));
    const float facing = dot(normal, light);
    if (facing > 0 && first_hit(origin, light, distance) < 0) brightness += weight * facing;
    way = along(way, normal, -2 * dot(way, normal));
  }
  image[y * side + x] = brightness;
}

int main(int argc, char** argv) {
  const int side = is_large(argc, argv) ? 512 : 48;
  std::vector<float> scene = random_floats(4 * kSpheres, 1, -1.4f, 1.4f);
  for (int i = 0; i < kSpheres; ++i) scene[4 * i + 3] = 0.25f + 0.1f * scene[4 * i + 3];
  CHECK(cudaMemcpyToSymbol(spheres, scene.data(), sizeof(spheres)));
  float* image = device_zeros<float>(side * side);
  render<<<dim3(side / 8, side / 8), dim3(8, 8)>>>(image, side);
  print_close("image", to_host(image, side * side), 5e-3);  // a ray that grazes a sphere may go either way
}
