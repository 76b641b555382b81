/** Deletes expired data, and watches the free disk space. */
@NullMarked
package io.keelmq.store.internal.retention;

import org.jspecify.annotations.NullMarked;
