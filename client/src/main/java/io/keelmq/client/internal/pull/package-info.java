/** Reading queues, and keeping a group's place in them. */
@NullMarked
package io.keelmq.client.internal.pull;

import org.jspecify.annotations.NullMarked;
