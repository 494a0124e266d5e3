#include "base/interval_set.h"

#include <stdint.h>

#include "base/size.h"

/* Returns a hash of the address, which keeps the treap's expected depth logarithmic. */
static uint64_t get_priority(const ty_interval *node) {
  uint64_t bits = (uint64_t)(uintptr_t)node * 0x9e3779b97f4a7c15U;
  return (bits ^ bits >> 32) * 0x9e3779b97f4a7c15U;
}

/* Returns the index of the child of `parent` under which `node` belongs. */
static size_t get_child_index(const ty_interval *parent, const ty_interval *node) {
  return node->begin != parent->begin ? node->begin > parent->begin : (uintptr_t)node > (uintptr_t)parent;
}

static ty_interval *update_max_end(ty_interval *node) {
  node->max_end = node->end;
  for (size_t i = 0; i < 2; i++)
    if (node->children[i]) node->max_end = ty_max(node->max_end, node->children[i]->max_end);
  return node;
}

/* This and the next three functions return the new root of the subtree. */
static ty_interval *insert_node(ty_interval *root, ty_interval *node) {
  if (!root) return update_max_end(node);
  size_t index = get_child_index(root, node);
  ty_interval *child = root->children[index] = insert_node(root->children[index], node);
  if (get_priority(child) <= get_priority(root)) return update_max_end(root);
  root->children[index] = child->children[!index];
  child->children[!index] = update_max_end(root);
  return update_max_end(child);
}

static ty_interval *join_trees(ty_interval *left, ty_interval *right) {
  if (!left || !right) return left ? left : right;
  if (get_priority(left) > get_priority(right)) {
    left->children[1] = join_trees(left->children[1], right);
    return update_max_end(left);
  }
  right->children[0] = join_trees(left, right->children[0]);
  return update_max_end(right);
}

static ty_interval *remove_node(ty_interval *root, const ty_interval *node) {
  if (root == node) return join_trees(root->children[0], root->children[1]);
  size_t index = get_child_index(root, node);
  root->children[index] = remove_node(root->children[index], node);
  return update_max_end(root);
}

static ty_interval *extract_nodes(ty_interval *root, size_t begin, size_t end, ty_link *list) {
  if (!root || root->max_end <= begin) return root;
  root->children[0] = extract_nodes(root->children[0], begin, end, list);
  if (root->begin >= end) return update_max_end(root);
  root->children[1] = extract_nodes(root->children[1], begin, end, list);
  if (root->end <= begin) return update_max_end(root);
  root->tree = nullptr;
  ty_list_append(list, &root->link);
  return join_trees(root->children[0], root->children[1]);
}

void ty_interval_set_extract(ty_interval_set *set, size_t begin, size_t end, ty_link *list) {
  if (begin >= end) return;
  set->tree = extract_nodes(set->tree, begin, end, list);
  TY_LIST_FOR_EACH(link, &set->unindexed) {
    ty_interval *interval = TY_CONTAINER_OF(link, ty_interval, link);
    ty_list_remove(link);
    if (interval->begin < end && begin < interval->end) {
      ty_list_append(list, link);
      continue;
    }
    interval->tree = &set->tree;
    interval->children[0] = interval->children[1] = nullptr;
    set->tree = insert_node(set->tree, interval);
  }
}

void ty_interval_remove(ty_interval *interval) {
  ty_list_remove(&interval->link);
  if (interval->tree) *interval->tree = remove_node(*interval->tree, interval);
  interval->tree = nullptr;
}
