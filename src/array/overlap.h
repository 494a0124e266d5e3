/* Tests whether a kernel's output overlaps its inputs. */
#ifndef TY_ARRAY_OVERLAP_H
#define TY_ARRAY_OVERLAP_H

#include "array/fusion.h"

/* Views that only interleave share no bytes. The search is bounded, and returns true if it reaches the bound.
 */
bool ty_views_may_share_bytes(const ty_view *a, const ty_view *b);
bool ty_fusion_reads(const ty_fusion *fusion, const ty_view *target);
/* Whether writing the result of `fusion` to `target` could change what another lane reads. */
bool ty_fusion_has_write_conflict(const ty_fusion *fusion, const ty_view *target);

#endif
