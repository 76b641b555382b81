/** Pulls and long polling. */
@NullMarked
package io.keelmq.broker.internal.pull;

import org.jspecify.annotations.NullMarked;
