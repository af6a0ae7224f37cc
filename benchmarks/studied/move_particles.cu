// Moves particles that are kept as an array of 28-byte structures, and bounces them off the walls of a box.
#include "../workload.h"

struct Particle {
  float position[3];
  float velocity[3];
  float mass;
};

__global__ void move(Particle* particles, float step, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  Particle p = particles[i];
  const float drag = expf(-step / (1.5f + p.mass));
  p.velocity[2] -= 9.81f * step;
  for (int axis = 0; axis < 3; ++axis) {
    p.position[axis] += step * p.velocity[axis];
    p.velocity[axis] *= drag;
    if (fabsf(p.position[axis]) > 1) {
      p.position[axis] = copysignf(2, p.position[axis]) - p.position[axis];
      p.velocity[axis] *= -0.8f;
    }
  }
  particles[i] = p;
}

int main(int argc, char** argv) {
  const int n = is_large(argc, argv) ? 1'200'000 : 40'000, floats = n * sizeof(Particle) / sizeof(float);
  float* particles = to_device(random_floats(floats, 1));
  move<<<(n + 255) / 256, 256>>>(reinterpret_cast<Particle*>(particles), 0.125f, n);
  print_close("particles", to_host(particles, floats), 1e-3);
}
