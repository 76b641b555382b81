/** Verifies, dumps, repairs and hands back the store of a stopped broker. */
@NullMarked
package io.keelmq.store.internal.offline;

import org.jspecify.annotations.NullMarked;
