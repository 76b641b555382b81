/** Writes and limits the broker's metadata: topics, groups, offsets and named values. */
@NullMarked
package io.keelmq.core.internal.metadata;

import org.jspecify.annotations.NullMarked;
