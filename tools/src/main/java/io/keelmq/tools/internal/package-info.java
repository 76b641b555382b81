/**
 * Holds what the command-line tools share: options, output formatting and error reporting. Not part of the public API.
 */
@NullMarked
package io.keelmq.tools.internal;

import org.jspecify.annotations.NullMarked;
