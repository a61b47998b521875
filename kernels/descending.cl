// Goes in front of a VkFFT kernel, to number its work-groups backwards. A pass that starts where the
// one before it ended finds that data still in the cache.
#define get_group_id(axis) ((uint)get_num_groups(axis) - 1 - (uint)get_group_id(axis))
#define get_global_id(axis) (get_group_id(axis) * (uint)get_local_size(axis) + (uint)get_local_id(axis))
