/** Letting old data go, and watching the disk. */
@NullMarked
package io.keelmq.store.internal.retention;

import org.jspecify.annotations.NullMarked;
