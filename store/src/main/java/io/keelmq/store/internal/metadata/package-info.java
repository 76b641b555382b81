/** Reads and changes topics, consumer groups and consumer offsets. */
@NullMarked
package io.keelmq.store.internal.metadata;

import org.jspecify.annotations.NullMarked;
