package io.keelmq.tools.internal.admin;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.keelmq.common.internal.file.SmallFile;
import io.keelmq.common.internal.file.TextLines;
import io.keelmq.tools.internal.ToolException;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.snakeyaml.engine.v2.api.LoadSettings;
import org.snakeyaml.engine.v2.api.lowlevel.Compose;
import org.snakeyaml.engine.v2.exceptions.MarkedYamlEngineException;
import org.snakeyaml.engine.v2.exceptions.YamlEngineException;
import org.snakeyaml.engine.v2.nodes.MappingNode;
import org.snakeyaml.engine.v2.nodes.Node;
import org.snakeyaml.engine.v2.nodes.NodeTuple;
import org.snakeyaml.engine.v2.nodes.ScalarNode;
import org.snakeyaml.engine.v2.nodes.SequenceNode;

/**
 * Parses a YAML file for {@link PlainAcl}, and reads one of its nodes as a map, a list or text. Errors name the line
 * but never quote it. Values stay text, so {@code 007} keeps its zeros and no tag creates an object.
 */
record YamlNode(Path file, Node node) {
    static YamlNode read(Path file) throws IOException {
        StringBuilder text = new StringBuilder();
        int number = 0;
        for (TextLines.Line line : TextLines.lines(SmallFile.read(file))) {
            number++;
            String tidy = line.tidy();
            if (line.isGarbled() || (line.guessed() && !US_ASCII.newEncoder().canEncode(tidy.split("#", 2)[0]))) {
                throw new ToolException(file + ":" + number + ": this is not UTF-8; save the file as that");
            }
            String indentation = line.text().replace("\uFEFF", "").split("[^ \t\u00A0]", 2)[0];
            if (indentation.contains("\t") && !tidy.isEmpty() && !tidy.startsWith("#")) {
                throw new ToolException(
                        file + ":" + number + ": YAML is indented with spaces, and this line has a tab");
            }
            text.append(" ".repeat(indentation.length()))
                    .append(tidy.startsWith("#") ? "" : tidy)
                    .append('\n');
        }
        try {
            return new YamlNode(
                    file,
                    new Compose(LoadSettings.builder().build())
                            .composeString(text.toString())
                            .orElseThrow(() -> new ToolException(file + " is empty")));
        } catch (MarkedYamlEngineException e) {
            throw new ToolException(file + ":"
                    + e.getProblemMark().map(mark -> mark.getLine() + 1).orElse(1)
                    + ": this is not valid YAML; check the indentation and quotes");
        } catch (YamlEngineException | StackOverflowError e) {
            throw new ToolException(file + " is not valid YAML, or is too large or nested too deeply");
        }
    }

    ToolException error(String problem) {
        return new ToolException(
                file + ":" + node.getStartMark().map(mark -> mark.getLine() + 1).orElse(1) + ": " + problem);
    }

    private boolean isAbsent() {
        return node instanceof ScalarNode scalar
                && scalar.isPlain()
                && Set.of("", "~", "null").contains(scalar.getValue());
    }

    /**
     * Returns the members that have a value, matching these names in any letter case. An unknown name is rejected,
     * because it may be a misspelled restriction.
     */
    Map<String, YamlNode> members(String... names) {
        if (!(node instanceof MappingNode mapping)) {
            throw error("lines of 'key: value' are expected here");
        }
        Map<String, YamlNode> members = new HashMap<>();
        for (NodeTuple member : mapping.getValue()) {
            YamlNode key = new YamlNode(file, member.getKeyNode());
            String name = Stream.of(names)
                    .filter(key.text()::equalsIgnoreCase)
                    .findAny()
                    .orElseThrow(() -> key.error("the keys here are " + String.join(", ", names)));
            if (members.put(name, new YamlNode(file, member.getValueNode())) != null) {
                throw key.error(name + " is given twice");
            }
        }
        members.values().removeIf(YamlNode::isAbsent);
        return members;
    }

    List<YamlNode> items() {
        if (!(node instanceof SequenceNode sequence)) {
            throw error("a list is expected here, with '- ' before each item");
        }
        return sequence.getValue().stream()
                .map(item -> new YamlNode(file, item))
                .filter(item -> !item.isAbsent())
                .toList();
    }

    /** Returns whether this is an empty list or empty text. */
    boolean isEmpty() {
        return node instanceof SequenceNode ? items().isEmpty() : text().isEmpty();
    }

    String text() {
        if (node instanceof ScalarNode scalar) {
            return scalar.getValue();
        }
        throw error("a single value is expected here");
    }
}
