/** Topics, stored and built in. */
@NullMarked
package io.keelmq.broker.internal.topics;

import org.jspecify.annotations.NullMarked;
