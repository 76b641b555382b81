/** The commands of {@code bin/store.sh}, for the store of a stopped broker. */
@NullMarked
package io.keelmq.tools.internal.store;

import org.jspecify.annotations.NullMarked;
