//! Formats RON. Only spaces, line breaks and the commas at the ends of lists change.

use super::{token, tree::Term};

/// How to lay a text out.
pub(crate) struct Style<'a> {
    pub indent: &'a str,
    /// Whether a list of structs under this key always has each on a line of its own. Other brackets
    /// keep the line breaks that they were written with.
    pub has_lines: &'a dyn Fn(&str) -> bool,
}

#[derive(Clone, Copy)]
struct Token<'a> {
    text: &'a str,
    /// How many lines end between the token before and this one.
    breaks: usize,
}

struct Bracket {
    /// The indent of the line that it opens on.
    level: usize,
    /// Each item starts a line.
    is_forced: bool,
    /// Its first item does, and so its closing bracket will.
    is_broken: bool,
}

impl Token<'_> {
    fn is_comment(self) -> bool {
        self.text.starts_with('/')
    }

    fn opens(self) -> bool {
        matches!(self.text, "(" | "[")
    }

    fn closes(self) -> bool {
        matches!(self.text, ")" | "]")
    }
}

/// The formatted text, unless its syntax has mistakes.
pub(crate) fn format(text: &str, style: &Style) -> Option<String> {
    let tree = Term::read(text).ok()?;
    let newline = if text.contains("\r\n") { "\r\n" } else { "\n" };
    let (head, body) = text.split_at(tree.span.start);
    let tokens = tokens(body);
    let (mut out, mut open, mut level) = (head.to_owned(), Vec::<Bracket>::new(), 0);
    // The last token that is no comment, and where it ends in `out`.
    let mut last = ("", 0);
    let mut written = "";
    for (at, &token) in tokens.iter().enumerate() {
        if token.text == "," {
            // It belongs to its item, and so goes before any comment.
            out.insert(last.1, ',');
            last = (token.text, last.1 + 1);
            continue;
        }
        let after_line_comment = written.starts_with("//");
        let closed = token.closes().then(|| open.pop()).flatten();
        let starts_line = after_line_comment
            || match (&closed, open.last()) {
                (Some(closed), _) => closed.is_broken,
                _ if token.is_comment() => token.breaks > 0,
                (_, Some(bracket)) if matches!(last.0, "," | "(" | "[") => {
                    bracket.is_forced || token.breaks > 0
                }
                _ => false,
            };
        match &closed {
            Some(_) if starts_line && !matches!(last.0, "," | "(" | "[") => out.insert(last.1, ','),
            Some(_) if !starts_line && last.0 == "," => _ = out.remove(last.1 - 1),
            _ => {}
        }
        if starts_line {
            let is_first = at > 0 && tokens[at - 1].opens();
            if let Some(bracket) =
                open.last_mut().filter(|_| closed.is_none() && matches!(last.0, "(" | "["))
            {
                bracket.is_broken = true;
            }
            let has_gap = token.breaks > 1 && !is_first && closed.is_none();
            level = closed.as_ref().map_or(open.last().map_or(0, |it| it.level + 1), |it| it.level);
            out.extend([newline, if has_gap { newline } else { "" }, &style.indent.repeat(level)]);
        } else if at > 0 && has_space(tokens[at - 1], token) {
            out.push(' ');
        }
        out.push_str(token.text);
        if token.opens() {
            let is_forced = open.is_empty() || is_list_of_structs(&tokens, at, style);
            open.push(Bracket { level, is_forced, is_broken: false });
        }
        written = token.text;
        last = if token.is_comment() { last } else { (token.text, out.len()) };
    }
    out.push_str(newline);
    // Whatever went wrong, the user's text must never come to mean something else.
    Term::read(&out).is_ok_and(|new| new == tree).then_some(out)
}

fn has_space(before: Token, token: Token) -> bool {
    let is_tight = token.closes() || token.text == ":";
    token.is_comment() || !is_tight && (before.is_comment() || matches!(before.text, "," | ":"))
}

fn is_list_of_structs(tokens: &[Token], at: usize, style: &Style) -> bool {
    let mut before = tokens[..at].iter().rev().filter(|it| !it.is_comment());
    let key = before.nth(1).map_or("", |key| key.text);
    let ahead = tokens[at..].iter().filter(|it| !it.is_comment()).map(|it| it.text);
    let ahead: Vec<_> = ahead.take(5).collect();
    let is_of_structs =
        matches!(ahead[..], ["[", "(", _, ":", ..] | ["[", "(", ")", ..] | ["[", _, "(", _, ":"]);
    is_of_structs && (style.has_lines)(key)
}

fn tokens(mut text: &str) -> Vec<Token<'_>> {
    let mut tokens = Vec::new();
    loop {
        let (spaces, rest) = text.split_at(text.len() - text.trim_start().len());
        let after = |token: nom::IResult<&[u8], _, ()>| token.ok().map(|it| it.0.len());
        let bytes = rest.as_bytes();
        let left = after(token::comment(bytes))
            .or_else(|| after(token::string(bytes).map(|it| (it.0, ()))))
            .or_else(|| {
                after(
                    token::number(bytes.strip_prefix(b"r#").unwrap_or(bytes)).map(|it| (it.0, ())),
                )
            });
        let len = left.map_or(rest.ceil_char_boundary(1), |left| rest.len() - left);
        if len == 0 {
            return tokens;
        }
        let breaks = spaces.matches('\n').count().max(spaces.matches('\r').count());
        tokens.push(Token { text: rest[..len].trim_end(), breaks });
        text = &rest[len..];
    }
}
