#include "scenes/shape.h"

#include "model/common_parameters.h"

#define LEAST_PART_BYTES (4 * KIB)

static const struct layout wide = {.kind = LAYOUT_WIDE};

struct object *build_tree(struct builder *builder, size_t live)
{
    struct subtree {
        struct object *parent;
        size_t side;
        size_t nodes;
    } pending[64] = {{NULL, 0, live / NODE_BYTES}}; /* one for each level */
    struct object *root = NULL;
    for (size_t depth = 1; depth > 0;) {
        struct subtree next = pending[--depth];
        struct object *node = new_node(builder);
        link_to(builder, next.parent, next.side, node);
        root = root ? root : node;
        size_t left = next.nodes / 2, right = next.nodes - 1 - left;
        if (right > 0)
            pending[depth++] = (struct subtree){node, 1, right};
        if (left > 0)
            pending[depth++] = (struct subtree){node, 0, left};
    }
    return root;
}

enum { PREFETCH_DISTANCE = 32 };

/* The generator as it will be after so many draws, to prefetch what those will choose. */
static struct random looking_ahead(struct random random, size_t draws)
{
    for (size_t i = 0; i < draws; i++)
        random_next(&random);
    return random;
}

/*
 * Each tree takes an equal run of one shuffled order, so all of them range over the whole of eden.
 * Node i of a run has nodes 2i + 1 and 2i + 2 as its children.
 */
static void build_shuffled(struct builder *builder, size_t live, struct object **tops, size_t trees,
                           bool fill_leaves)
{
    size_t each = live / NODE_BYTES, count = each * trees;
    struct object **nodes = allocate(count, sizeof(struct object *));
    struct random ahead = looking_ahead(builder->random, PREFETCH_DISTANCE);
    for (size_t i = 0; i < count; i++) {
        __builtin_prefetch(&nodes[random_below(&ahead, min_size(i + 1 + PREFETCH_DISTANCE, count))],
                           1);
        size_t other = random_below(&builder->random, i + 1);
        nodes[i] = nodes[other];
        nodes[other] = new_node(builder);
    }
    for (size_t tree = 0; tree < trees; tree++) {
        struct object **own = &nodes[tree * each];
        for (size_t i = 0; i < each && !builder->is_full; i++) {
            __builtin_prefetch(own[min_size(i + PREFETCH_DISTANCE / 2, each - 1)], 1);
            for (size_t side = 0; side < 2; side++) {
                size_t child = 2 * i + 1 + side;
                if (child < each) {
                    link_to(builder, own[i], side, own[child]);
                } else if (fill_leaves) {
                    __builtin_prefetch(&nodes[random_below(&ahead, count)]);
                    link_to(builder, own[i], side, nodes[random_below(&builder->random, count)]);
                }
            }
        }
        tops[tree] = own[0];
    }
    free(nodes);
}

static void build_shuffled_trees(struct builder *builder, size_t live, struct object **tops,
                                 size_t count)
{
    build_shuffled(builder, live, tops, count, false);
}

static void build_graphs(struct builder *builder, size_t live, struct object **tops, size_t count)
{
    build_shuffled(builder, live, tops, count, true);
}

static struct object *new_chain(struct builder *builder, size_t nodes)
{
    struct object *head = new_node(builder), *tail = head;
    for (size_t i = 1; i < nodes; i++) {
        struct object *node = new_node(builder);
        link_to(builder, tail, 0, node);
        tail = node;
    }
    return head;
}

static struct object *build_list(struct builder *builder, size_t live)
{
    size_t chains = builder->chains;
    if (chains <= 1)
        return new_chain(builder, live / NODE_BYTES);
    struct object *heads = new_references(builder, chains);
    size_t nodes = (live - WIDE_HEADER_BYTES - chains * WIDE_SLOT_BYTES) / NODE_BYTES;
    for (size_t i = 0; i < chains; i++)
        link_to(builder, heads, i, new_chain(builder, nodes / chains + (i < nodes % chains)));
    return heads;
}

struct group_counts count_groups(struct element_groups groups, size_t live)
{
    size_t fixed = groups.fixed_bytes + WIDE_SLOT_BYTES;
    size_t whole = fixed + groups.elements * groups.element_bytes;
    size_t rest = (live - WIDE_HEADER_BYTES) % whole;
    return (struct group_counts){(live - WIDE_HEADER_BYTES) / whole,
                                 rest > fixed ? (rest - fixed) / groups.element_bytes : 0};
}

static struct object *build_groups(struct builder *builder, size_t live,
                                   struct element_groups groups)
{
    struct group_counts counts = count_groups(groups, live);
    size_t length = counts.whole + (counts.in_last > 0);
    struct object *outer = new_references(builder, length);
    for (size_t i = 0; i < length; i++)
        link_to(builder, outer, i,
                groups.build(builder, i < counts.whole ? groups.elements : counts.in_last));
    return outer;
}

static struct object *array_of_nodes(struct builder *builder, size_t length)
{
    struct object *array = new_references(builder, length);
    for (size_t i = 0; i < length; i++)
        link_to(builder, array, i, new_node(builder));
    return array;
}

static struct element_groups reference_array_groups(size_t array_length)
{
    return (struct element_groups){array_length ? array_length : 16384,
                                   WIDE_SLOT_BYTES + NODE_BYTES, WIDE_HEADER_BYTES, 1,
                                   array_of_nodes};
}

static struct object *build_reference_arrays(struct builder *builder, size_t live)
{
    return build_groups(builder, live, reference_array_groups(builder->array_length));
}

static struct object *array_of_byte_arrays(struct builder *builder, size_t length)
{
    struct object *array = new_references(builder, length);
    for (size_t i = 0; i < length; i++)
        link_to(builder, array, i, new_bytes(builder, KIB - WIDE_HEADER_BYTES));
    return array;
}

static struct element_groups byte_array_groups(size_t array_length)
{
    (void)array_length;
    return (struct element_groups){1024, WIDE_SLOT_BYTES + KIB, WIDE_HEADER_BYTES, 1,
                                   array_of_byte_arrays};
}

static struct object *build_byte_arrays(struct builder *builder, size_t live)
{
    return build_groups(builder, live, byte_array_groups(0));
}

enum { ENTRY_KEY, ENTRY_VALUE, ENTRY_NEXT };
enum { KEY_LENGTH = 20 };

/* As java.util.HashMap<String, Long> allocates them, with a decimal long as the key. */
static struct object *new_map_entry(struct builder *builder, uint32_t hash)
{
    const struct classes *classes = &builder->classes;
    struct object *text = new_bytes(builder, KEY_LENGTH);
    struct object *key = new_object(builder, classes->string, hash);
    struct object *value = new_object(builder, classes->boxed_long, 0);
    struct object *entry = new_object(builder, classes->map_entry, hash);
    uint64_t number = random_next(&builder->random);
    if (value)
        memcpy(object_payload(&builder->heap->view, value), &number, sizeof number);
    link_to(builder, key, 0, text);
    link_to(builder, entry, ENTRY_KEY, key);
    link_to(builder, entry, ENTRY_VALUE, value);
    return entry;
}

static struct object *map_of_strings(struct builder *builder, size_t entries)
{
    struct object *map = new_object(builder, builder->classes.map, (uint32_t)entries);
    struct object *table = new_references(builder, 2 * entries);
    link_to(builder, map, 0, table);
    for (size_t i = 0; i < entries && !builder->is_full; i++) {
        uint32_t hash = (uint32_t)random_next(&builder->random);
        struct object *last = table;
        size_t slot = hash % (2 * entries);
        for (struct object *next; (next = linked_from(builder, last, slot)); slot = ENTRY_NEXT)
            last = next;
        link_to(builder, last, slot, new_map_entry(builder, hash));
    }
    return map;
}

/* With its key, its value and its two slots of the table. */
static size_t map_entry_bytes(struct layout layout)
{
    return entry_instances_bytes(layout) + array_bytes(layout, KEY_LENGTH, 1) +
           2 * slot_bytes(layout);
}

static struct element_groups hash_map_groups(size_t array_length)
{
    (void)array_length;
    enum { MAP_BYTES = 64 + WIDE_HEADER_BYTES };
    return (struct element_groups){32768, map_entry_bytes(wide), MAP_BYTES, 2, map_of_strings};
}

static struct object *build_hash_maps(struct builder *builder, size_t live)
{
    return build_groups(builder, live, hash_map_groups(0));
}

static const struct shape shapes[] = {
    {"tree", "a balanced binary tree in preorder: instructions per object", build_tree,
     .element_bytes = node_bytes},
    {"tree-shuffled", "a binary tree at shuffled addresses: memory latency",
     .build_together = build_shuffled_trees, .element_bytes = node_bytes},
    {"graph", "the same, its leaves pointing at random nodes: forwarding races",
     .build_together = build_graphs, .element_bytes = node_bytes},
    {"list", "one chain in allocation order: no parallelism", build_list,
     .element_bytes = node_bytes},
    {"ref-array", "arrays of 16384 leaf nodes: array splitting", build_reference_arrays,
     .element_bytes = node_bytes, .groups = reference_array_groups},
    {"byte-arrays", "1 KiB primitive arrays: bandwidth", build_byte_arrays,
     .groups = byte_array_groups},
    {"hashmap", "chained maps of 32768 strings and boxed values: mixed sizes", build_hash_maps,
     .element_bytes = map_entry_bytes, .groups = hash_map_groups},
};

const struct shape *shape_at(size_t index)
{
    return index < COUNT_OF(shapes) ? &shapes[index] : NULL;
}

const struct shape *shape_of(const struct params *params)
{
    return shape_at(param_choice(params, &shape_parameter));
}

uint64_t shape_bytes(const struct shape *shape, struct layout layout, uint64_t live)
{
    if (!shape || !shape->element_bytes)
        return live;
    return live * shape->element_bytes(layout) / shape->element_bytes(wide);
}

static void build_parts(struct builder *builder, const struct shape *shape, size_t live,
                        struct object **tops, size_t count)
{
    if (shape->build_together)
        shape->build_together(builder, live, tops, count);
    else
        for (size_t i = 0; i < count; i++)
            tops[i] = shape->build(builder, live);
}

/* Holder i lies in partition i modulo their number. Only its address depends on the machine. */
static void new_holders(struct builder *builder, struct object **holders, size_t count)
{
    struct heap *heap = builder->heap;
    unsigned partition = 0;
    for (; partition < min_size(heap->young_partition_count, count); partition++) {
        for (size_t i = partition; i < count; i += heap->young_partition_count) {
            heap_steer_eden(heap, partition, NODE_BYTES);
            holders[i] = new_object(builder, builder->classes.node, builder->serial + (uint32_t)i);
        }
    }
    heap->next_partition = partition; /* eden goes on round-robin */
    builder->serial += (uint32_t)count;
}

void build_shape(struct builder *builder, const struct shape *shape, size_t live)
{
    size_t count = max_size(builder->roots, 1);
    AUTO_FREE struct object **tops = allocate(count, sizeof(struct object *));
    AUTO_FREE struct object **holders = allocate(count, sizeof(struct object *));
    if (count > 1)
        new_holders(builder, holders, count);
    build_parts(builder, shape, part_bytes(live, count), tops, count);
    for (size_t i = 0; i < count; i++) {
        /* Not the first slot: as a root's hot field, the part would stay on its own NUMA node. */
        link_to(builder, holders[i], 1, tops[i]);
        add_root(&builder->heap->roots, count > 1 ? holders[i] : tops[i]);
    }
}

size_t root_count(const struct params *params)
{
    return max_size(param_count(params, &roots_parameter), 1);
}

size_t part_bytes(size_t live, size_t roots)
{
    return roots > 1 ? live / roots - NODE_BYTES : live;
}

bool check_roots(const struct params *params, size_t live, struct evac_error *error)
{
    size_t roots = root_count(params);
    size_t least =
        max_size(LEAST_PART_BYTES, param_count(params, &chains_parameter) * 2 * NODE_BYTES);
    return roots == 1 || live / roots >= least ||
           FAIL(error,
                "--roots: each needs %s of the shape, which has %s; give at most %zu, or a larger "
                "--live",
                show_quantity((double)least, UNIT_BYTES), show_quantity((double)live, UNIT_BYTES),
                max_size(live / least, 1));
}

void drop_unused_shape_parameters(struct params *params)
{
    const struct shape *shape = shape_of(params);
    if (!shape || root_count(params) == 1)
        DROP_PARAMS(params, &roots_parameter);
    if (!shape || shape->build != build_list)
        DROP_PARAMS(params, &chains_parameter);
    if (!shape || shape->build != build_reference_arrays)
        DROP_PARAMS(params, &array_length_parameter);
}

static bool parse_live(const char *text, const struct machine *machine, struct values *values,
                       struct evac_error *error)
{
    (void)error;
    if (same_text(text, "beyond-caches")) {
        uint64_t caches =
            topology_cache_bytes(machine->topology, PLACEMENT_COMPACT, machine->usable_cpus);
        APPEND(*values, number_value((double)round_up(caches > 0 ? 4 * caches : 128 * MIB, MIB)));
    }
    return true;
}

static DEFINE_NAMES(shape_name_at, shape_at);
DEFINE_PARAMETER(shape, "the graph that is copied", .choices = {.name_at = shape_name_at},
                 .is_input = true);
DEFINE_PARAMETER(live,
                 "bytes that survive a pause, as laid out wide; or 'beyond-caches', four times the "
                 "last-level caches",
                 .unit = UNIT_BYTES, .min = 64 * KIB, .max = TIB, .parse_special = parse_live);
DEFINE_PARAMETER(roots, "equal parts of the shape, whose roots are spread over the nodes (auto: 1)",
                 .min = 1, .max = 1 << 20, .has_auto = true);
DEFINE_PARAMETER(chains, "equal chains in the list shape (auto: 1)", .min = 1, .max = MAX_WORKERS,
                 .has_auto = true);
DEFINE_PARAMETER(array_length, "elements in each array of the ref-array shape (auto: 16384)",
                 .min = 64, .max = 1e9, .has_auto = true);
