/** Implements the commands of {@code bin/store.sh}, which work on the store of a stopped broker. */
@NullMarked
package io.keelmq.tools.internal.store;

import org.jspecify.annotations.NullMarked;
