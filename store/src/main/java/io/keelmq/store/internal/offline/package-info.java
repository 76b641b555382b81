/** Examining and mending a store that no broker has open. */
@NullMarked
package io.keelmq.store.internal.offline;

import org.jspecify.annotations.NullMarked;
