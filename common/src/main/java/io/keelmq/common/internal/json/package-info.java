/** Safe parsing of JSON that comes from the network. */
@NullMarked
package io.keelmq.common.internal.json;

import org.jspecify.annotations.NullMarked;
