/** Parses JSON that comes from the network safely. */
@NullMarked
package io.keelmq.common.internal.json;

import org.jspecify.annotations.NullMarked;
