package io.keelmq.tools.internal.admin;

import com.alibaba.fastjson2.JSONObject;
import io.keelmq.tools.internal.SafeText;
import io.keelmq.tools.internal.Terminal;
import picocli.CommandLine.Option;

/** Defines {@code --json}, and prints a command's result as a sentence or as JSON. */
final class JsonOption {
    @Option(names = "--json", description = "Print JSON, one object a line.")
    boolean on;

    /**
     * Prints what a command has done: the sentence, or an object with the field {@code done} and the given name-value
     * pairs.
     */
    void done(Terminal terminal, String sentence, String what, Object... pairs) {
        JSONObject json = JSONObject.of("done", what);
        for (int i = 0; i < pairs.length; i += 2) {
            json.put(pairs[i].toString(), pairs[i + 1]);
        }
        terminal.out().println(on ? SafeText.json(json.toString()) : SafeText.line(sentence));
    }
}
