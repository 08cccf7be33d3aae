//! The page op: an exact total, ten documents and the best snippet of each.

use std::hint::black_box;

use tantivy::collector::{Count, TopDocs};
use tantivy::query::{BooleanQuery, Occur, Query, TermQuery};
use tantivy::schema::Field;
use tantivy::snippet::SnippetGenerator;
use tantivy::{DocAddress, Searcher, TantivyDocument};

use crate::Result;

const SIZE: usize = 10;

pub struct Page {
    pub count: usize,
    pub hits: Vec<(f32, DocAddress)>,
    pub snippets: usize,
}

pub fn page(searcher: &Searcher, query: &dyn Query, body: Field) -> Result<Page> {
    let top = TopDocs::with_limit(SIZE).order_by_score();
    let (count, hits) = if prunes(query) {
        let hits = searcher.search(query, &top)?;
        (if hits.len() < SIZE { hits.len() } else { query.count(searcher)? }, hits)
    } else {
        searcher.search(query, &(Count, top))?
    };
    let mut snippets = 0;
    if !hits.is_empty() {
        let generator = SnippetGenerator::create(searcher, query, body)?;
        for &(_, address) in &hits {
            let document: TantivyDocument = searcher.doc(address)?;
            let snippet = generator.snippet_from_doc(&document);
            snippets += usize::from(!snippet.is_empty());
            black_box(snippet.to_html());
        }
    }
    Ok(Page { count, hits, snippets })
}

/// Terms and their unions skip most matches when only the best are wanted, and count cheaply
/// without scores. Anything else would do its work twice if it were counted apart.
fn prunes(query: &dyn Query) -> bool {
    let optional_term =
        |(occur, clause): &(Occur, Box<dyn Query>)| *occur == Occur::Should && clause.is::<TermQuery>();
    query.is::<TermQuery>()
        || query.downcast_ref::<BooleanQuery>().is_some_and(|q| q.clauses().iter().all(optional_term))
}
