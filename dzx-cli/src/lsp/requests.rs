//! The questions that an editor asks about an open file, put to [`dzx_core::ide`].

use dzx_core::ide::{self, CompletionKind, FileEdit, Problem, Source, SymbolKind};
use lsp_server::{ErrorCode, ResponseError};
use lsp_types::{request::*, *};
use serde_json::{Value, json};

use super::{
    client::{Client, diagnostic},
    positions::{Encoding, Lines},
};

/// An open file, for one request.
pub struct File<'a> {
    pub source: Source<'a>,
    pub lines: Lines<'a>,
    pub client: &'a Client,
    /// What the editor has last been told of.
    pub problems: &'a [Problem],
}

/// Answers a request, given its parameters and its file, if that is open and one of dzx's.
pub type Handler = Box<dyn Fn(Option<File>, Value) -> Result<Value, ResponseError>>;

pub fn capabilities(encoding: Encoding) -> Value {
    json!({
        "positionEncoding": if encoding == Encoding::Utf8 { "utf-8" } else { "utf-16" },
        "textDocumentSync": { "openClose": true, "change": TextDocumentSyncKind::INCREMENTAL, "save": true },
        "completionProvider": { "triggerCharacters": ["\"", "(", " "] },
        "hoverProvider": true,
        "inlayHintProvider": true,
        "definitionProvider": true,
        "referencesProvider": true,
        "documentSymbolProvider": true,
        "colorProvider": true,
        "codeActionProvider": { "codeActionKinds": [CodeActionKind::QUICKFIX] },
        "documentFormattingProvider": true,
    })
}

pub fn handler(method: &str) -> Option<Handler> {
    Some(match method {
        Completion::METHOD => typed::<Completion>(completion),
        HoverRequest::METHOD => typed::<HoverRequest>(hover),
        InlayHintRequest::METHOD => typed::<InlayHintRequest>(inlay_hints),
        GotoDefinition::METHOD => typed::<GotoDefinition>(definition),
        References::METHOD => typed::<References>(references),
        DocumentSymbolRequest::METHOD => typed::<DocumentSymbolRequest>(symbols),
        DocumentColor::METHOD => typed::<DocumentColor>(colors),
        ColorPresentationRequest::METHOD => typed::<ColorPresentationRequest>(color_presentation),
        CodeActionRequest::METHOD => typed::<CodeActionRequest>(code_actions),
        Formatting::METHOD => typed::<Formatting>(formatting),
        _ => return None,
    })
}

fn typed<R: Request<Result: Default> + 'static>(
    answer: fn(&File, R::Params) -> R::Result,
) -> Handler {
    Box::new(move |file, params| {
        let invalid = |error: serde_json::Error| ResponseError {
            code: ErrorCode::InvalidParams as i32,
            message: error.to_string(),
            data: None,
        };
        let params = serde_json::from_value(params).map_err(invalid)?;
        serde_json::to_value(file.map(|file| answer(&file, params)).unwrap_or_default())
            .map_err(invalid)
    })
}

fn markdown(value: String) -> MarkupContent {
    MarkupContent { kind: MarkupKind::Markdown, value }
}

fn completion(file: &File, params: CompletionParams) -> Option<CompletionResponse> {
    let offset = file.lines.offset(params.text_document_position.position);
    let found = ide::complete(&file.source, offset)?;
    let (range, typed) =
        (file.lines.range(&found.span), &file.source.text()[found.span.start..offset]);
    let has_snippets = file.client.can("/textDocument/completion/completionItem/snippetSupport");
    let item = |(rank, item): (usize, ide::Completion)| {
        let snippet = item.selection.filter(|_| has_snippets).map(|part| {
            let escape =
                |text: &str| text.replace('\\', "\\\\").replace('$', "\\$").replace('}', "\\}");
            let [before, own, after] =
                [&item.text[..part.start], &item.text[part.clone()], &item.text[part.end..]]
                    .map(escape);
            format!("{before}${{1:{own}}}{after}")
        });
        let detail = Some(item.detail).filter(|it| !it.is_empty());
        CompletionItem {
            kind: Some(match item.kind {
                CompletionKind::Key => CompletionItemKind::FIELD,
                CompletionKind::Value => CompletionItemKind::ENUM_MEMBER,
                CompletionKind::Item => CompletionItemKind::STRUCT,
            }),
            label: item.label,
            label_details: detail
                .clone()
                .map(|it| CompletionItemLabelDetails { detail: None, description: Some(it) }),
            detail,
            documentation: (!item.doc.is_empty())
                .then(|| Documentation::MarkupContent(markdown(item.doc))),
            // They are chosen and ranked already, also by English words that the editor would not match.
            sort_text: Some(format!("{rank:03}")),
            filter_text: Some(typed.to_owned()).filter(|it| !it.is_empty()),
            insert_text_format: snippet.is_some().then_some(InsertTextFormat::SNIPPET),
            text_edit: Some(TextEdit::new(range, snippet.unwrap_or(item.text)).into()),
            ..CompletionItem::default()
        }
    };
    let items = found.items.into_iter().enumerate().map(item).collect();
    Some(CompletionList { is_incomplete: true, items }.into())
}

fn hover(file: &File, params: HoverParams) -> Option<Hover> {
    let tooltip =
        ide::hover(&file.source, file.lines.offset(params.text_document_position_params.position))?;
    let range = Some(file.lines.range(&tooltip.span));
    Some(Hover { contents: HoverContents::Markup(markdown(tooltip.markdown)), range })
}

fn inlay_hints(file: &File, params: InlayHintParams) -> Option<Vec<InlayHint>> {
    let hint = |hint: ide::Hint| InlayHint {
        position: file.lines.position(hint.offset),
        label: hint.label.into(),
        padding_left: Some(true),
        kind: None,
        text_edits: None,
        tooltip: None,
        padding_right: None,
        data: None,
    };
    Some(ide::hints(&file.source, file.lines.span(params.range)).into_iter().map(hint).collect())
}

fn definition(file: &File, params: GotoDefinitionParams) -> Option<GotoDefinitionResponse> {
    let offset = file.lines.offset(params.text_document_position_params.position);
    Some(file.client.locations(&ide::definition(&file.source, offset)).into())
}

fn references(file: &File, params: ReferenceParams) -> Option<Vec<Location>> {
    let offset = file.lines.offset(params.text_document_position.position);
    Some(file.client.locations(&ide::references(
        &file.source,
        offset,
        params.context.include_declaration,
    )))
}

fn symbols(file: &File, _: DocumentSymbolParams) -> Option<DocumentSymbolResponse> {
    #[expect(deprecated, reason = "the struct cannot be built without its old field")]
    fn symbol(lines: &Lines, own: ide::Symbol) -> DocumentSymbol {
        DocumentSymbol {
            kind: match own.kind {
                SymbolKind::Group => lsp_types::SymbolKind::NAMESPACE,
                SymbolKind::Entry => lsp_types::SymbolKind::STRUCT,
                SymbolKind::Step => lsp_types::SymbolKind::FUNCTION,
            },
            name: own.name,
            detail: Some(own.detail),
            range: lines.range(&own.span),
            selection_range: lines.range(&(own.span.start..own.span.start + 1)),
            children: Some(own.children.into_iter().map(|child| symbol(lines, child)).collect()),
            tags: None,
            deprecated: None,
        }
    }
    let symbols = ide::outline(&file.source).into_iter().map(|it| symbol(&file.lines, it));
    Some(DocumentSymbolResponse::Nested(symbols.collect()))
}

fn colors(file: &File, _: DocumentColorParams) -> Vec<ColorInformation> {
    let information = |swatch: ide::Swatch| {
        let [red, green, blue, alpha] = swatch.rgba.map(|part| f32::from(part) / 255.0);
        ColorInformation {
            range: file.lines.range(&swatch.span),
            color: Color { red, green, blue, alpha },
        }
    };
    ide::colors(&file.source).into_iter().map(information).collect()
}

fn color_presentation(file: &File, params: ColorPresentationParams) -> Vec<ColorPresentation> {
    let Color { red, green, blue, alpha } = params.color;
    let rgba = [red, green, blue, alpha].map(|part| (part * 255.0).round() as u8);
    let label = ide::spell_color(&file.source, file.lines.span(params.range), rgba);
    Vec::from_iter(label.map(|label| ColorPresentation {
        text_edit: Some(TextEdit::new(params.range, label.clone())),
        label,
        additional_text_edits: None,
    }))
}

fn code_actions(file: &File, params: CodeActionParams) -> Option<CodeActionResponse> {
    let shows_reasons = file.client.can("/textDocument/codeAction/disabledSupport");
    let action = |fix: ide::Fix| {
        let edit = fix.edits.and_then(|edits| workspace_edit(file.client, edits));
        let action = CodeAction {
            title: fix.title,
            kind: Some(CodeActionKind::QUICKFIX),
            diagnostics: fix.problem.map(|it| vec![diagnostic(&file.lines, &file.problems[it])]),
            is_preferred: Some(fix.problem.is_some()),
            disabled: edit
                .as_ref()
                .err()
                .map(|reason| CodeActionDisabled { reason: reason.clone() }),
            edit: edit.ok(),
            ..CodeAction::default()
        };
        (shows_reasons || action.edit.is_some()).then(|| action.into())
    };
    Some(
        ide::fixes(&file.source, file.lines.span(params.range), file.problems)
            .into_iter()
            .filter_map(action)
            .collect(),
    )
}

fn text_edit(client: &Client, edit: FileEdit) -> TextEdit {
    TextEdit::new(client.lines(&edit.old.text).range(&edit.old.span), edit.new)
}

fn workspace_edit(client: &Client, edits: Vec<FileEdit>) -> Result<WorkspaceEdit, String> {
    let mut operations = Vec::new();
    for edit in edits {
        let path = edit.old.path.display();
        let uri = client.uri(&edit.old.path).ok_or(format!("{path} has no URI"))?;
        if edit.creates && !client.lists("/workspace/workspaceEdit/resourceOperations", "create") {
            return Err(format!("this editor cannot create {path}; check the file out first"));
        } else if edit.creates {
            let create = CreateFile { uri: uri.clone(), options: None, annotation_id: None };
            operations.push(DocumentChangeOperation::Op(ResourceOp::Create(create)));
        }
        // By it, an editor refuses the edit if the user has typed on.
        let version = client.versions.get(&edit.old.path).copied();
        operations.push(DocumentChangeOperation::Edit(TextDocumentEdit {
            text_document: OptionalVersionedTextDocumentIdentifier { uri, version },
            edits: vec![OneOf::Left(text_edit(client, edit))],
        }));
    }
    Ok(WorkspaceEdit {
        document_changes: Some(DocumentChanges::Operations(operations)),
        ..WorkspaceEdit::default()
    })
}

fn formatting(file: &File, params: DocumentFormattingParams) -> Option<Vec<TextEdit>> {
    let FormattingOptions { insert_spaces, tab_size, .. } = params.options;
    let indent =
        if insert_spaces { " ".repeat(tab_size.clamp(1, 16) as usize) } else { "\t".into() };
    Some(
        ide::format(&file.source, &indent)
            .into_iter()
            .map(|edit| text_edit(file.client, edit))
            .collect(),
    )
}
