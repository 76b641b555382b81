/** Inspects queues, groups and messages for operators. Its calls block, and run on the admin threads. */
@NullMarked
package io.keelmq.core.internal.inspect;

import org.jspecify.annotations.NullMarked;
