/* Casts rays at spheres, with vectors passed and returned by value. */
#include <math.h>
#include <stdio.h>

typedef struct {
    double x, y, z;
} Vector;

typedef struct {
    Vector centre;
    double radius;
} Sphere;

static Vector add(Vector a, Vector b) { return (Vector){a.x + b.x, a.y + b.y, a.z + b.z}; }
static Vector scale(Vector a, double by) { return (Vector){a.x * by, a.y * by, a.z * by}; }
static Vector subtract(Vector a, Vector b) { return add(a, scale(b, -1)); }
static double dot(Vector a, Vector b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
static Vector unit(Vector a) { return scale(a, 1 / sqrt(dot(a, a))); }

static double hit(Sphere sphere, Vector origin, Vector direction) {
    Vector offset = subtract(sphere.centre, origin);
    double along = dot(offset, direction);
    double inside = sphere.radius * sphere.radius - dot(offset, offset) + along * along;
    return inside < 0 ? -1 : along - sqrt(inside);
}

static double trace(const Sphere *spheres, int count, Vector origin, Vector direction, int depth) {
    const Sphere *nearest = NULL;
    double distance = 1e9;
    for (int i = 0; i < count; i++) {
        double to = hit(spheres[i], origin, direction);
        if (to > 1e-6 && to < distance) distance = to, nearest = &spheres[i];
    }
    if (!nearest || depth == 0) return fabs(direction.y);
    Vector point = add(origin, scale(direction, distance));
    Vector normal = unit(subtract(point, nearest->centre));
    Vector bounce = subtract(direction, scale(normal, 2 * dot(direction, normal)));
    return 0.8 * trace(spheres, count, point, bounce, depth - 1);
}

int main(void) {
    enum { COUNT = 25, SIDE = 1100 };
    Sphere spheres[COUNT];
    for (int i = 0; i < COUNT; i++) spheres[i] = (Sphere){{i % 5 - 2, i / 5 - 2, 5 + i % 3}, 0.45};
    double light = 0;
    for (int y = 0; y < SIDE; y++)
        for (int x = 0; x < SIDE; x++) {
            Vector through = {(double)x / SIDE - 0.5, (double)y / SIDE - 0.5, 1};
            light += trace(spheres, COUNT, (Vector){0, 0, 0}, unit(through), 4);
        }
    printf("%.6f\n", light);
}
