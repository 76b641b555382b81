/** Serves pulls, with long polling. */
@NullMarked
package io.keelmq.core.internal.pull;

import org.jspecify.annotations.NullMarked;
